// @ts-check
// What the views are given. Each type mirrors the structure of the same name in `explain/src`.

/** @typedef {[number, number]} Place The index of a file, and a line. */
/** @typedef {[number, number, number[]]} Cost Executions, cycles, and stalls by cause. */

/** @typedef {{label?: string, address: number, text: string, target?: number, place: Place | null, cost?: Cost,
 *   mark?: string}} Row */
/** @typedef {{rows: {start: number, end: number}, successors: number[]}} Block */
/** @typedef {{names: string | null, slot: string, place: Place | null, crossesCall: boolean, stores: number,
 *   loads: number, cycles: number}} Spill */
/** @typedef {{kind: string, node: number, into?: number, register?: string, degree?: number, cost?: number,
 *   uses?: number, defs?: number, depth?: number, scores?: [number, number | null][]}} Step */
/** @typedef {{number: number, colours: string[][], nodes: {name: string, class: number, denied: number}[],
 *   edges: [number, number][], copies: [number, number][], steps: Step[]}} Round */
/** @typedef {{name: string, isLibrary: boolean, isCompiled: boolean, isCut: boolean, cycles: number, rows: Row[],
 *   blocks: Block[], tac: [Place | null, string][] | null, spills: Spill[], colouring: {rounds: Round[]} | null}} Routine */

/** @typedef {[number, number, string, string, number | null, string | null]} StackRow
 * The address, the size, what it holds, the kind of link, its word, and the place in the code that the word names. */
/** @typedef {{name: string, stackPointer: number, hasReturned: boolean, bytes: {start: number, end: number},
 *   rows: StackRow[]}} StackRecord */
/** @typedef {{cycle: number, records: StackRecord[], omitted: number, map: [string, number, number][]}} Stack */
/** @typedef {{parent: number | null, name: string, isLibrary: boolean, stackPointer: number, arguments: number[],
 *   cycles: number, stack: Stack | null}} Call */
/** @typedef {{title: string, text: string, place: Place | null, stack: Stack | null}} Message */

/** @typedef {{text: string, place: Place | null, cost: Cost, isCall: boolean, hasBubble: boolean}} PathStep */
/** @typedef {{function: string, isLoop: boolean, cycles: number, steps: PathStep[], omitted: number}} HotPath */

/** @typedef {{name: string, bytes: number, ways: number, lineBytes: number, missCycles: number, hits: number,
 *   misses: number, sets: [number, string][][]}} CacheView */

/** @typedef {{outcome: string, exit: number, cycles: number, instructions: number, max_stack_bytes: number | null,
 *   stalls: Record<string, number>}} Report */
/** @typedef {{title: string, flags: string, report: Report, violations: number, messages: Message[], output: string,
 *   omittedOutput: number, files: {name: string, lines: Record<string, string>}[], functions: Routine[],
 *   omittedFunctions: number, colourer: string | null, allocator: string | null, reshaped: string[], calls: Call[],
 *   hasMoreCalls: boolean, hotPath: HotPath | null, caches: CacheView[]}} Facts */

/** @typedef {object} Choice What the reader has chosen to look at.
 * @property {string} [view]
 * @property {Routine} [routine]
 * @property {Place | string} [place] A line of source.
 * @property {number} [row] An instruction of the routine.
 * @property {number} [step] A moment in the colouring of the routine.
 * @property {number} [call] An item of the activation tree.
 */

/** @typedef {object} Page What holds the views.
 * @property {Facts} facts
 * @property {(choice: Choice) => void} show Changes the choice, and draws its view.
 * @property {(choice: Choice) => void} remember Changes the choice, which the view has drawn by itself.
 */

export const STALL_CAUSES = ["load-use", "muldiv", "fpu", "branch", "icache", "dcache"];

/** @type {(facts: Facts, cycles: number) => string} */
export const shareOfRun = (facts, cycles) => `${((100 * cycles) / Math.max(facts.report.cycles, 1)).toFixed(1)}%`;
