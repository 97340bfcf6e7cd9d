"""The stages that commands share: propose, store, decide, and edit a region."""
