"""Pages and forms, one package for each area of the site."""
