"""Rules, safe delivery, the ledger and the inbox."""
