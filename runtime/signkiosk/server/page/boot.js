// Starts the script that the page names. If a script or a style sheet failed to come, loads the page again,
// but only once the server answers: a browser's own error page would not recover.

const RETRY_MS = 2000;

async function reloadWhenServed() {
  const answer = await fetch(location.href).catch(() => null);
  if (answer?.ok) location.reload();
  else setTimeout(reloadWhenServed, RETRY_MS);
}

try {
  history.replaceState(null, "", location.pathname); // a token in the address is in a cookie by now
  for (const link of document.querySelectorAll("link[rel=stylesheet]")) {
    if (!link.sheet?.cssRules.length) throw new Error(`${link.href} did not load`);
  }
  await import(document.body.dataset.script);
} catch (error) {
  console.error(error);
  setTimeout(reloadWhenServed, RETRY_MS);
}
