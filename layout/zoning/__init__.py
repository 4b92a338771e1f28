"""Our own small layout model, which groups a page's words into zones and gives each its kind."""
