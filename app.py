"""Start with `streamlit run app.py`."""

from coms_viz.ui import shell

shell.main()
