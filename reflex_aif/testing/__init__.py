"""The contract that any sound controller meets, for your own unit tests."""

from reflex_aif.testing.check import ContractError, Finding, check_controller
from reflex_aif.testing.contract import PROPERTIES

__all__ = ["PROPERTIES", "ContractError", "Finding", "check_controller"]
