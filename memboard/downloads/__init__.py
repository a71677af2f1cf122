"""This package downloads official releases and runs. It needs no Django, and works on Windows."""
