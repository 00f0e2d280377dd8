"""See how an image becomes a probability distribution.

`__init__.pyi` names the public API. Each name is imported on first use, which keeps start-up short.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
