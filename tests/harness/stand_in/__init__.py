"""Stand-ins for HNC, written from its observed behaviour. They share nothing with forester's model.

manager.StandInManager does all that HNC's controller does, for the `hnc` fixture. StandIn only acknowledges writes, for
the `cluster` fixture, where a state that a test has staged must stay as it is.
"""

from .marks import StandIn

__all__ = ["StandIn"]
