"""Makes every form safe to send twice, by a double click or a reload."""
