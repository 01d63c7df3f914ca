"""The rule file, and the plan that it gives for a document. No document is touched here."""
