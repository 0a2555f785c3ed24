"""What Read File and Write File import when first used."""
