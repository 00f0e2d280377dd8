// What components need to know of Streamlit's page. Each has its own copy, as they load in any order.
shared.running = () => /running|rerunRequested/.test(document.querySelector("[data-testid=stApp]").dataset.testScriptState);
shared.scrolled = () => document.querySelector("[data-testid=stMain]").scrollTop;
// Streamlit's own script lies in static/js, under whatever path the app is reached by.
shared.address = (path) => new URL(`../../${path}`, document.querySelector("script[src*='static/js/']").src).href;

