"""What people read: terminal text, the HTML report, `referee.md` and notebook views, from results alone."""
