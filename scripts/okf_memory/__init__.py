"""Memory for coding agents, kept in the repository as an OKF bundle."""

__version__ = "0.2.0"
