"""The real parts that tests run against, and scripted servers for faults. All of them listen on loopback."""
