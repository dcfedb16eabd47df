// The dialog in which SPEAKER_00 becomes Ann.

// Whom would read these as a label, or as an empty cell.
const RESERVED_NAME = /^(every(one|body)|all|group|unknown|unclear|nobody|no[ -]one|absent|ok|n\/a|null|none|to[: ].*|[?–—-])$/i;

function faultOfNames(names) {
  const outsiders = content.lines.filter((line) => line.speaker === null).map((line) => line.name);
  const keys = [...names, ...new Set(outsiders)].map((name) => name.toLowerCase());
  for (const [player, name] of names.entries()) {
    const earlier = content.players[player].name;
    if (!name) return `${earlier} needs a name.`;
    if (keys.lastIndexOf(keys[player]) !== player) return `Two people would be called ${name}. Tell them apart.`;
    if (name === earlier) continue;
    if (RESERVED_NAME.test(name)) return `“${name}” would be read as a label. Choose another name.`;
    if (/[|[\]]/.test(name)) return "A name cannot hold | or square brackets.";
  }
  return "";
}

function setUpRenaming() {
  const [dialog, fault] = [$("#names"), $("#names p")];
  const fields = content.players.map(() => html("input", { maxlength: content.longestName, autocomplete: "off" }));
  $("#names div").append(...fields.map((field, player) => html("label", {}, nameWithDot(player, content.players[player].name), field)));
  $("#rename").addEventListener("click", () => {
    fields.forEach((field, player) => (field.value = nameOf(player)));
    fault.textContent = "";
    dialog.showModal();
    fields[0].select();
  });
  $("#names form").addEventListener("submit", (event) => {
    if (event.submitter.value === "cancel") return;
    const names = fields.map((field) => field.value.normalize().trim().replace(/\s+/g, " "));
    fault.textContent = faultOfNames(names);
    if (fault.textContent) event.preventDefault();
    else checks.rename(names);
  });
  dialog.addEventListener("close", () => $("#lines").focus());
}
