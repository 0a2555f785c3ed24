"""Reading pages and feeds. These modules are slow to import, so nodes import them when first used."""
