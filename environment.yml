# For macOS, Windows, and Python 3.12 or later. Only what pip would have to compile on some system
# comes from conda-forge. pip adds the rest, from the one list in pyproject.toml.
name: reflex-aif
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - numba>=0.61.2,<0.69
  - pybullet
  - pip
  - pip:
      - --editable .[all]
