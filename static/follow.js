// Renews the part of a page that waits for a job. The forms beside it keep what was typed.

async function follow(pause) {
  try {
    const reply = await fetch(location.pathname + location.search);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const outcome = page.getElementById("outcome");
    if (!outcome && reply.status < 429) return;
    if (outcome) {
      showTimesInOwnZone(outcome);
      const shown = document.getElementById("outcome");
      if (shown.textContent !== outcome.textContent) shown.replaceWith(outcome);
      if (!outcome.hasAttribute("data-waiting")) return;
    }
  } catch {
    // The server may be restarting.
  }
  setTimeout(follow, pause, Math.min(1.2 * pause, 5000));
}

setTimeout(follow, 500, 500);
