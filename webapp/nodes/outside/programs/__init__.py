"""Other programs, for Command, desktop notifications and OCR. Imported when first used."""
