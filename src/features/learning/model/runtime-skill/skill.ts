import { BASIS_KINDS, type BasisKind, type Link } from '../../../sessions/model/hook/observation.ts';

export interface Basis extends Link {
  readonly kind: BasisKind;
}

/** One list item of a runtime skill. */
export interface Part {
  /** A `step` is a model's rewording of other parts. */
  readonly kind: BasisKind | 'step';
  /** One line, without control characters. */
  readonly text: string;
  readonly basis: ReadonlyArray<Basis>;
}

export interface RuntimeSkill {
  readonly text: string;
  /** Its basis, each once. */
  readonly links: ReadonlyArray<Basis>;
  readonly parts: ReadonlyArray<Part>;
}

export const basisAmong = (links: ReadonlyArray<Link>): Basis[] =>
  links.filter((link): link is Basis => BASIS_KINDS.some((kind) => kind === link.kind));

export const distinctBasis = (basis: ReadonlyArray<Basis>): Basis[] => [
  ...new Map(basis.map((link) => [`${link.kind} ${link.id}`, link])).values(),
];
