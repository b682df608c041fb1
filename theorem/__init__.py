"""The documents that ship with proofkit."""
