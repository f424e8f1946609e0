"""Small helpers that know nothing of pictures' content or of the stages."""
