// What the console has shown, kept so that going back in the program can take some of it away.

/** Older text is dropped, as the terminal's scrollback drops it. */
const MAX_BYTES = 1 << 18;

interface Piece {
  bytes: Uint8Array;
  isEcho: boolean;
  /** Where it begins in the run's output, or for an echo in its input. */
  start: number;
}

export class Transcript {
  private pieces: Piece[] = [];
  private kept = 0;
  private printed = 0;

  addOutput(bytes: Uint8Array): void {
    this.add({ bytes, isEcho: false, start: this.printed });
    this.printed += bytes.length;
  }

  addEcho(text: string, start: number): void {
    this.add({ bytes: new TextEncoder().encode(text), isEcho: true, start });
  }

  private add(piece: Piece): void {
    this.pieces.push(piece);
    this.kept += piece.bytes.length;
    while (this.kept - this.pieces[0].bytes.length >= MAX_BYTES) this.kept -= this.pieces.shift()!.bytes.length;
  }

  /** Keeps only the first bytes of the output and of the input. Returns what is left, or nothing if nothing went. */
  rewind(printedBytes: number, inputBytes: number): Uint8Array[] | undefined {
    const limit = ({ isEcho }: Piece): number => (isEcho ? inputBytes : printedBytes);
    if (printedBytes >= this.printed && this.pieces.every((piece) => piece.start < limit(piece))) return undefined;
    const cut = (piece: Piece): Piece => (piece.isEcho ? piece : { ...piece, bytes: piece.bytes.subarray(0, printedBytes - piece.start) });
    this.pieces = this.pieces.filter((piece) => piece.start < limit(piece)).map(cut);
    this.kept = this.pieces.reduce((total, piece) => total + piece.bytes.length, 0);
    this.printed = printedBytes;
    return this.pieces.map((piece) => piece.bytes);
  }
}
