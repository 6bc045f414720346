// Follows an entry that waits for a scorer. The form below it keeps what was typed.

async function followEntry(pause) {
  try {
    const reply = await fetch(location.pathname);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const outcome = page.getElementById("outcome");
    if (!outcome && reply.status < 429) return;
    if (outcome) {
      showTimesInOwnZone(outcome);
      const shown = document.getElementById("outcome");
      if (shown.textContent !== outcome.textContent) shown.replaceWith(outcome);
      if (["scored", "failed"].includes(outcome.dataset.state)) return;
    }
  } catch {
    // The server may be restarting.
  }
  setTimeout(followEntry, pause, Math.min(1.2 * pause, 5000));
}

setTimeout(followEntry, 500, 500);
