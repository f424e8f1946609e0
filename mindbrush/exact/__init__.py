"""What is computed or drawn exactly rather than guessed. No text of a model is ever executed."""
