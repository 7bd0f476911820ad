// The editor. Each file keeps its own history, selection and breakpoints while another is open.

import { acceptCompletion, completionStatus, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, insertTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Annotation, type ChangeSpec, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate, drawSelection, highlightSpecialChars, keymap, placeholder } from "@codemirror/view";
import type { Entry, Message, Place, Reference } from "../engine/protocol";
import { languageOf } from "../project/linking";
import type { Workspace } from "../project/workspace";
import { Signal } from "../signal";
import { assistance, entriesAt } from "./assistance";
import { breakpointLines, breakpoints, setBreakpoints, toggleBreakpoint } from "./breakpoints";
import { highlighting } from "./highlighting";
import { marks, setMarks, underline } from "./marks";

/** Marks a change that came from the workspace, and so need not go back to it. */
const fromWorkspace = Annotation.define<boolean>();

/** Returns the smallest single change from one text to another, so that the cursor and breakpoints keep their places. */
function difference(before: string, after: string): ChangeSpec {
  let [from, kept] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (from < shorter && before[from] === after[from]) from++;
  while (from + kept < shorter && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { from, to: before.length - kept, insert: after.slice(from, after.length - kept) };
}

function completeOrIndent(view: EditorView): boolean {
  if (completionStatus(view.state) === "active" && /\S/.test(view.state.sliceDoc(view.state.selection.main.head - 1, view.state.selection.main.head))) {
    if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
    if (acceptCompletion(view)) return true;
  }
  return insertTab(view);
}

export class Editor {
  readonly breakpointsChanged = new Signal();
  readonly cursorMoved = new Signal<[Place]>();
  private readonly view: EditorView;
  private readonly states = new Map<string, EditorState>();
  private file = "";
  /** The text that the editor and the workspace last agreed on. */
  private agreed: string | undefined;
  private shown = { next: null as Place | null, built: [] as Message[], raised: [] as Message[], linked: [] as Place[] };

  constructor(
    parent: HTMLElement,
    private readonly workspace: Workspace,
    private readonly reference: Reference,
    private readonly drawMessage: (message: Message) => HTMLElement,
  ) {
    this.view = new EditorView({ parent });
    workspace.switched.listen(() => {
      this.states.clear();
      this.file = "\0";
    });
    workspace.changed.listen(() => this.follow());
    workspace.renamed.listen((name, newName) => {
      const lines = this.breakpoints().flatMap(({ file, line }) => (file === name ? [line] : []));
      workspace.show(newName);
      this.view.dispatch({ effects: setBreakpoints.of(lines) });
    });
    // Tab passes through the editor until the user has clicked or typed in it, so it is no trap for the keyboard.
    this.view.contentDOM.addEventListener("blur", () => this.view.setTabFocusMode(true));
    const engage = (event: Event): unknown => ["Tab", "Shift", "Escape"].includes((event as KeyboardEvent).key) || this.view.setTabFocusMode(false);
    for (const name of ["keydown", "pointerdown"]) this.view.contentDOM.addEventListener(name, engage, { capture: true });
    this.view.contentDOM.addEventListener("keydown", (event) => event.key === "Escape" && this.view.setTabFocusMode(true));
    this.view.setTabFocusMode(true);
  }

  get cursor(): Place {
    return { file: this.file, line: this.view.state.doc.lineAt(this.view.state.selection.main.head).number };
  }

  entriesAtCursor(): Entry[] {
    return languageOf(this.file) === "assembly" ? entriesAt(this.reference, this.view.state, this.view.state.selection.main.head) : [];
  }

  breakpoints(): Place[] {
    const states = [...this.states].filter(([file]) => this.workspace.project.files.has(file));
    return states.flatMap(([file, state]) => breakpointLines(state).map((line) => ({ file, line })));
  }

  toggleBreakpoint(): void {
    toggleBreakpoint(this.view);
  }

  /** Moves the open file's breakpoints to the lines on which the engine has put them. */
  settleBreakpoints(asked: Place[], settled: (Place | null)[]): void {
    const lines = breakpointLines(this.view.state);
    const moved = lines.map((line) => settled[asked.findIndex((it) => it.file === this.file && it.line === line)]?.line ?? line);
    if (String(moved) !== String(lines)) this.view.dispatch({ effects: setBreakpoints.of(moved) });
  }

  /** Changes what is drawn on the source: the next line, messages of the build and of the run, and linked lines. */
  mark(changes: Partial<Editor["shown"]>): void {
    Object.assign(this.shown, changes);
    const { next, built, raised, linked } = this.shown;
    const isHere = (place: Place | null): boolean => place?.file === this.file;
    const notes = raised.filter((it) => isHere(it.place));
    const effects = setMarks.of({
      nextLine: isHere(next) ? next?.line : undefined,
      notes: notes.map((message) => [message.place!.line, () => this.drawMessage(message), `${message.position} ${message.text}`]),
      linkedLines: linked.filter(isHere).map(({ line }) => line),
    });
    const underlines = changes.built?.filter((it) => isHere(it.place)).map((it) => underline(it, this.view.state.doc));
    this.view.dispatch({ effects }, built === changes.built ? setDiagnostics(this.view.state, underlines ?? []) : {});
  }

  /** Opens the file of `place` and scrolls to its line. The page itself does not move unless the cursor goes there too. */
  reveal(place: Place, how: "scroll" | "select" | "focus" = "scroll"): void {
    this.workspace.show(place.file);
    if (place.file !== this.file || place.line > this.view.state.doc.lines) return;
    const anchor = this.view.state.doc.line(place.line).from;
    if (how !== "scroll") this.view.dispatch({ selection: { anchor }, scrollIntoView: how === "focus" });
    if (how === "focus") this.view.focus();
    const [{ top }, scroller] = [this.view.lineBlockAt(anchor), this.view.scrollDOM];
    const hasNote = this.shown.raised.some((it) => it.place?.file === place.file && it.place.line === place.line);
    const margin = this.view.defaultLineHeight;
    if (top < scroller.scrollTop + margin || top > scroller.scrollTop + scroller.clientHeight - (hasNote ? 10 : 3) * margin) {
      scroller.scrollTop = top - scroller.clientHeight / 3;
    }
  }

  /** Shows the workspace's open file, with any change that was made elsewhere. */
  private follow(): void {
    const { openFile } = this.workspace;
    const [text, isOtherFile] = [this.workspace.text(openFile), openFile !== this.file];
    if (isOtherFile) {
      this.file = openFile;
      if (text === undefined || !this.states.has(openFile)) this.states.set(openFile, EditorState.create({ doc: text, extensions: this.extensions(text) }));
      this.view.setState(this.states.get(openFile)!);
    }
    if (isOtherFile || text !== this.agreed) {
      const changes = difference(this.view.state.doc.toString(), this.view.state.toText(text ?? "").toString());
      this.agreed = text;
      this.view.dispatch({ changes, annotations: [fromWorkspace.of(true), Transaction.addToHistory.of(false)] });
    }
    if (isOtherFile) this.mark({ built: this.shown.built });
  }

  private extensions(text: string | undefined): Extension {
    const isAssembly = languageOf(this.file) === "assembly";
    const hint = !this.file ? "Add or open a file." : text === undefined ? "This file is not text. A program can still read it." : "";
    return [
      breakpoints,
      marks,
      history(),
      drawSelection(),
      highlightSpecialChars(),
      highlightSelectionMatches(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of(isAssembly ? "\t" : "    "),
      EditorState.tabSize.of(isAssembly ? 8 : 4),
      highlighting(this.file),
      assistance(this.reference, isAssembly),
      keymap.of([{ key: "Tab", run: completeOrIndent, shift: indentLess }, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      hint ? [EditorState.readOnly.of(true), placeholder(hint)] : [],
      EditorView.updateListener.of((update) => this.updated(update)),
    ];
  }

  private updated({ state, startState, docChanged, selectionSet, transactions }: ViewUpdate): void {
    this.states.set(this.file, state);
    if (docChanged && !transactions.some((it) => it.annotation(fromWorkspace))) {
      this.agreed = state.doc.toString();
      this.workspace.write(this.file, this.agreed);
    }
    if (transactions.length > 0 && String(breakpointLines(state)) !== String(breakpointLines(startState))) this.breakpointsChanged.emit();
    if (selectionSet) this.cursorMoved.emit(this.cursor);
  }
}
