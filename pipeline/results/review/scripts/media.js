// Loading the video or the sound, and saying so where it is missing or is another one.

const DURATION_SLACK = 1; // seconds by which a browser's measure, with the sound, may differ from ours

function setUpMedia(media) {
  const facts = JSON.parse(media.dataset.facts);
  const kind = media.matches("video") ? "video" : "recording";
  let picked = null;

  function warn(words) {
    $("#lost").hidden = !words;
    $("#lost span").textContent = words;
    $("#unload").hidden = !picked;
  }

  function check() {
    if (media.error || media.videoWidth === 0) {
      return warn(picked ? `${picked.name} does not play here.` : `The ${kind} ${facts.name} is missing or does not play here.`);
    }
    const isAsLong = Math.abs(media.duration - facts.duration) <= DURATION_SLACK;
    if (picked ? facts.bytes.includes(picked.size) : isAsLong) return warn("");
    const how = isAsLong ? "it is as long, but another size" : `it lasts ${clockText(media.duration)}, not ${clockText(facts.duration)}`;
    warn(`${picked?.name ?? facts.name} is not the ${kind} that this page was made with: ${how}. Names and lines may not fit it.`);
  }

  function load(file) {
    picked = file;
    media.src = file ? URL.createObjectURL(file) : media.dataset.link;
    $("#find").value = "";
  }

  for (const event of ["error", "loadedmetadata"]) media.addEventListener(event, check);
  // Until the picture has caught up, the skeletons would stand on the wrong frame.
  for (const event of ["seeking", "seeked", "error"]) {
    media.addEventListener(event, () => $("#stage").classList.toggle("seeking", event === "seeking"));
  }
  $("#find").addEventListener("change", ({ target: { files } }) => files.length && load(files[0]));
  $("#unload").addEventListener("click", () => load(null));
  load(null);
}
