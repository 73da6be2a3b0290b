"""The demos: cards on the start page, a guided tour through the real pages, and the full-screen presenter."""
