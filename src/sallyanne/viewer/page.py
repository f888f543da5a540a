from sallyanne.web.page import Page, view

__all__ = ["Page", "view"]
