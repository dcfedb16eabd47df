// The seek bar, with a lane per person that shows when they speak.

function drawLanes() {
  const { start, end, offset } = content;
  const lanes = talk.present.map((person, lane) => {
    const d = talk.lines
      .filter((line) => line.speaker === person)
      .map((line) => `M${line.start + offset},${lane + 0.1} H${line.end + offset} v0.8 H${line.start + offset} Z`)
      .join(" ");
    return svg("path", { d, style: `fill: ${colourOf(person)}` });
  });
  fill($("#lanes"), { viewBox: `${start} 0 ${end - start} ${lanes.length}` }, []).replaceChildren(...lanes);
}

function setUpTimeline(onSeek) {
  work.onChange(drawLanes);
  fill($("#seek"), { min: content.start, max: content.end }, []);
  $("#seek").addEventListener("input", (event) => onSeek(event.target.valueAsNumber));
}

function drawTimeline(time) {
  const { start, end } = content;
  $("#seek").value = time;
  $("#playhead").style.left = `${(100 * (time - start)) / (end - start)}%`;
  $("#time").textContent = `${clockText(time)} / ${clockText(end)}`;
}
