"""The viewer's path in release 0.1. It is in `sallyanne.web`."""
