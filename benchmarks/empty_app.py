"""The interface's peer: one slider and one chart."""

import plotly.graph_objects as go
import streamlit as st

value = st.slider("Value", 0, 100, 50)
st.plotly_chart(go.Figure(go.Scatter(y=[0, value, 1]), layout={"title": f"Value {value}"}))
