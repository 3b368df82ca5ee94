"""Documents that the bot begins and people finish. Code writes them, from what is on record."""
