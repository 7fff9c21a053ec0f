"""
The tests' subject: Notes, changed by the traits that $TRAITS names, as in TRAITS=Paged,NoToken.
It listens on $PORT and keeps its data in $DIR.
"""

import os

import applications
import designs
import dialects
import faults
from notes import Notes

known = {**vars(applications), **vars(designs), **vars(dialects), **vars(faults)}
traits = [known[name] for name in os.environ.get("TRAITS", "").split(",") if name]
type("Subject", (*traits, Notes), {})().run()
