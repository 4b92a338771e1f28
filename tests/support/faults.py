"""Jobs that break in a renderer. They are here so that its process can import them."""

from workers.render.processes import halfway


def after_halfway(fault, *_):
    halfway()
    fault()
