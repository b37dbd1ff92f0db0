"""Pick and place: a suction tool carries cubes whose masses the brain has to feel.

Nothing weighs the cube. Its mass is one more cause in the brain's belief, inferred from the same
prediction errors that move the arm. The picture is the run's report.
"""

from pathlib import Path

import reflex_aif


def main(path: Path, gui: bool) -> None:
    results = (reflex_aif.watch if gui else reflex_aif.run)("pick-and-place", {"task.trials": 8})
    columns = (
        results.trials[k] for k in ("cube_mass", "felt_mass", "felt_mass_sd", "endpoint_error")
    )
    for mass, felt, spread, error in zip(*columns, strict=True):
        print(f"{mass:.2f} kg, felt as {felt:.2f} +/- {spread:.2f}, put {1e3 * error:.2f} mm off")
    reflex_aif.save_report(results, path)
    print(f"Saved {path}")


if __name__ == "__main__":
    from _launcher import launch

    launch(main, gui=True)
