// The seek bar, with a lane per player that shows when they speak.

function setUpTimeline(onSeek) {
  const { start, end, players, lines } = content;
  const lanes = players.map((_, player) => {
    const d = lines
      .filter((line) => line.speaker === player)
      .map((line) => `M${line.start},${player + 0.1} H${line.end} v0.8 H${line.start} Z`)
      .join(" ");
    return svg("path", { d, style: `fill: ${colourOf(player)}` });
  });
  fill($("#lanes"), { viewBox: `${start} 0 ${end - start} ${players.length}` }, lanes);
  fill($("#seek"), { min: start, max: end }, []);
  $("#seek").addEventListener("input", (event) => onSeek(event.target.valueAsNumber));
}

function drawTimeline(time) {
  const { start, end } = content;
  $("#seek").value = time;
  $("#playhead").style.left = `${(100 * (time - start)) / (end - start)}%`;
  $("#time").textContent = `${clockText(time)} / ${clockText(end)}`;
}
