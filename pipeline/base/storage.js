/**
 * Runs `start` once localStorage, and its event, can be used. Until then the page takes no clicks.
 *
 * If a page from disk uses them while it loads, Chromium now and then gives it an empty store and
 * silently drops what it writes. Any reply from the browser shows that this moment has passed.
 */
function whenStorageIsReady(start) {
  document.body.inert = true;
  const begin = () => {
    document.body.inert = false;
    start();
  };
  Promise.resolve(navigator.storage?.persisted()).then(begin, begin);
}
