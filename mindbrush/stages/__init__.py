"""The paper's Algorithm 1, and Verify. A stage is `async (state, services) -> state`, in the module of its name."""
