"""Shell text in, simple commands out."""
