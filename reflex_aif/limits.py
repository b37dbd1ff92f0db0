"""The time step, and the limits on what a scene may ask for."""

RATE = 1000  # physics steps and spinal ticks a second
TIME_STEP = 1 / RATE
SLOWEST_RATE, FASTEST_RATE = 100, 10_000  # of a controller in a user's own loop

MAX_JOINTS = 32
MAX_MUSCLES = 8
MAX_DELAY = 0.5  # s
MAX_CORTICAL_DELAY = 0.25  # s
HISTORY = 1024  # ticks that a delay line holds: both of those, a motor's lag and a belief update
MAX_LINKS = 2000
MAX_NESTING = 50  # of elements in a URDF
MAX_FILE_BYTES = 10_000_000
MAX_TABLE_BYTES = 200_000_000
MAX_TABLE_ROWS = 2_000_000
MAX_TARGETS = 1000
MAX_OBSTACLES = 100
MAX_VIA_POINTS = 32
MAX_SPHERES = 128  # that cover an arm, for keeping it clear
MAX_TRIALS = 1_000_000
MAX_RESULT_BYTES = 4_000_000_000
MAX_CONDITIONS = 10_000  # combinations of values in a sweep
MAX_RUNS = 100_000
MAX_WORKERS = 256
MAX_PARTICIPANTS = 10_000


def ticks(seconds: float) -> int:
    return round(seconds * RATE)
