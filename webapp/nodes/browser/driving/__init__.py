"""What drives the browser. It is imported when a browser node first runs, and works on one thread of its own."""
