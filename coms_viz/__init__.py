"""See how an image becomes a probability distribution.

`__init__.pyi` names the public API. Each name is imported on first use, which keeps start-up short.
"""

import sys

import lazy_loader

if sys.version_info < (3, 14):  # noqa: UP036  # requirements.txt cannot ask for a Python
    sys.exit("coms-viz needs Python 3.14. The README says how to get it.")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
