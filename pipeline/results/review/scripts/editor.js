// The box in which a line's words are retyped, or the line is split.

// Whom would take these out of the words and read them as labels.
const TYPED_LABEL = /\[ ?[Tt]o[: ]|\( ?To[: ]|\b([Ss]?[Hh]e|[Hh]i[ms]|[Hh]er)(['’]\w+)?( ?\( ?)?\[/g;

class Editor {
  #field = $("#editor textarea");
  #take;
  #lineId;

  /** `take` applies a step to a line, and returns the outcome. */
  constructor(take) {
    this.#take = take;
    this.#field.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key === "Escape") this.#close();
      else this.finish(event.shiftKey);
    });
    onSingleClick($("#keep-words"), () => this.finish(false));
    onSingleClick($("#split"), () => this.finish(true));
    onSingleClick($("#cancel-words"), () => this.#close());
  }

  get isOpen() {
    return !$("#editor").hidden;
  }

  open(line) {
    this.#lineId = line.id;
    this.#field.value = line.text;
    $("#editor").hidden = false;
    this.#field.focus();
  }

  /** Keeps the words, and perhaps splits the line at the cursor. The box stays open on a fault. */
  finish(isSplit) {
    const [line, text] = [talk.lines.find(({ id }) => id === this.#lineId), tidy(this.#field.value)];
    const offset = tidy(this.#field.value.slice(0, this.#field.selectionStart)).length;
    const labelsIn = (words) => words.match(TYPED_LABEL)?.length ?? 0;
    if (!line) return say("This line has been removed in another tab.");
    if (labelsIn(text) > labelsIn(line.text)) return say("That would be read as a label. Type only what was said.");
    if (isSplit && !(offset > 0 && offset < text.length)) return say("Put the cursor between the two parts first.");
    this.#close();
    if (!text) return this.#take(line, { kind: "remove" });
    const retyped = text === line.text ? line : this.#take(line, { kind: "words", to: text }).line;
    if (isSplit) this.#take(retyped, { kind: "split", offset });
  }

  #close() {
    $("#editor").hidden = true;
    $("#lines").focus({ preventScroll: true });
  }
}
