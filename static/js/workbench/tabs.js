// What this browser's tabs know of each other.

const WORKBENCH = "dropturk workbench";
const signOuts = new BroadcastChannel("dropturk sign-out");

export const announceSignOut = () => signOuts.postMessage(null);
export const onSignOut = (listener) => signOuts.addEventListener("message", listener);

// Every open workbench holds a shared lock, which the browser lets go of even when it crashes.
// Browsers offer no locks on plain HTTP or in some frames. There each tab counts as the only one.
export async function isOnlyTabOn({ sync_url }) {
  const name = `${WORKBENCH} ${sync_url}`;
  const closing = new Promise((resolve) => addEventListener("pagehide", resolve));
  try {
    const { held } = await navigator.locks.query();
    navigator.locks.request(name, { mode: "shared" }, () => closing);
    return !held.some((lock) => lock.name === name);
  } catch {
    return true;
  }
}
