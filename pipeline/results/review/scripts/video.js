// Loading the video, and saying so where it is missing or is another one.

const DURATION_SLACK = 1; // seconds by which a browser's measure, with the sound, may differ from ours

function setUpVideo(video) {
  const facts = JSON.parse(video.dataset.facts);
  let picked = null;

  function say(words) {
    $("#lost").hidden = !words;
    $("#lost span").textContent = words;
    $("#unload").hidden = !picked;
  }

  function check() {
    if (video.error || !video.videoWidth) {
      return say(picked ? `${picked.name} does not play here.` : `The video ${facts.name} is missing or does not play here.`);
    }
    const isAsLong = Math.abs(video.duration - facts.duration) <= DURATION_SLACK;
    if (picked ? facts.bytes.includes(picked.size) : isAsLong) return say("");
    const how = isAsLong ? "it is as long, but another size" : `it lasts ${clockText(video.duration)}, not ${clockText(facts.duration)}`;
    say(`${picked?.name ?? facts.name} is not the video that this page was made with: ${how}. Names and lines may not fit it.`);
  }

  function load(file) {
    picked = file;
    video.src = file ? URL.createObjectURL(file) : video.dataset.link;
    $("#find").value = "";
  }

  for (const event of ["error", "loadedmetadata"]) video.addEventListener(event, check);
  // Until the picture has caught up, the skeletons would stand on the wrong frame.
  for (const event of ["seeking", "seeked", "error"]) {
    video.addEventListener(event, () => $("#stage").classList.toggle("seeking", event === "seeking"));
  }
  $("#find").addEventListener("change", ({ target: { files } }) => files.length && load(files[0]));
  $("#unload").addEventListener("click", () => load(null));
  load(null);
}
