"""References, their index, verification, and the decision for a document."""
