// What the form of each solver asks for. A key is the name of an option in the API.

const count = (label, placeholder = "") => ({ label, placeholder, type: "number", min: 1 });
const support = (value, placeholder = "") => ({
  label: "Least support",
  value,
  placeholder,
  hint: "A share of the objects, as 5%",
});
const CONFIDENCE = { label: "Least confidence", placeholder: "80%" };
const FILTERS = {
  include: { label: "Must have", isList: true, hint: "Attributes, between commas" },
  exclude: { label: "Leave out", isList: true, hint: "Attributes, between commas" },
};

export const SOLVERS = {
  lattice: {
    title: "Concept lattice",
    about: "A diagram of groups of objects and what they share",
    inputs: ["context", "snapshot", "upload"],
    options: {
      min_support: support("", "all concepts"),
      implications: { label: "Also list the implications", type: "checkbox" },
      rules: { label: "Also list the rules", type: "checkbox" },
    },
    more: {
      min_confidence: { ...CONFIDENCE, hint: "Of the rules" },
      min_count: count("Least count"),
      ...FILTERS,
      max_drawn: count("Most concepts drawn"),
      title: { label: "Title" },
    },
  },
  apriori: {
    title: "Association rules",
    about: "Frequent itemsets and rules, by Apriori",
    inputs: ["context", "snapshot", "upload"],
    options: { min_support: support("10%"), min_confidence: CONFIDENCE },
    more: {
      min_count: count("Least count"),
      min_lift: { label: "Least lift" },
      max_size: count("Most items"),
      max_consequent: count("Most items on the right", "1"),
    },
  },
  closed: {
    title: "Closed itemsets",
    about: "Every frequent pattern without repeats, by G-LCM",
    inputs: ["context", "snapshot", "upload"],
    options: { min_support: support("5%"), extents: { label: "List each itemset's objects", type: "checkbox" } },
    more: {
      min_count: count("Least count"),
      top: count("Only the commonest"),
      min_size: count("Fewest items"),
      max_size: count("Most items"),
      ...FILTERS,
    },
  },
  dbscan: {
    title: "Clusters of points",
    about: "Dense regions of numeric columns, by DBSCAN",
    inputs: ["snapshot", "upload"],
    options: {
      columns: { label: "Coordinates", isList: true, placeholder: "all columns", hint: "Columns, between commas" },
      eps: { label: "Radius (eps)", placeholder: "suggest one" },
      min_samples: count("Least neighbours", "5"),
    },
    more: {
      metric: { label: "Metric", choices: [["", "euclidean"], "manhattan", "chebyshev", "cosine"] },
      weights: { label: "Column of weights" },
      degrees: { label: "Latitude and longitude, with a radius as 500m", type: "checkbox" },
    },
  },
  pages: {
    title: "Clusters of web pages",
    about: "Labelled topics of a folder or an archive",
    inputs: ["upload", "folder"],
    options: {
      top_terms: count("Terms of each page"),
      max_clusters: count("Most clusters"),
      language: { label: "Language", placeholder: "english", hint: "Chinese is always read" },
    },
    more: {
      recipe: {
        label: "Recipe",
        choices: [
          ["", "for real sites"],
          ["paper", "as in the paper"],
        ],
      },
      min_support: { label: "Least support" },
      min_count: count("Least count"),
      encoding: { label: "Encoding", placeholder: "from each page" },
      title: { label: "Title" },
    },
  },
};

export const LAYOUT = {
  label: "Each row is",
  choices: [
    ["", "told from the file"],
    ["baskets", "a basket of items"],
    ["pairs", "an object and one item"],
    ["cross", "a row of crosses"],
    ["table", "a row of values"],
  ],
};

export const READING = {
  format: { label: "Format", choices: [["", "from the name"], "dat", "spmf", "csv", "tsv", "cxt", "json", "arff"] },
  encoding: { label: "Encoding", placeholder: "utf-8" },
  separator: { label: "Separator" },
  decimal: {
    label: "Decimal mark",
    choices: [
      ["", "from the file"],
      [".", "point"],
      [",", "comma"],
    ],
  },
  skip_lines: { ...count("Lines to skip"), min: 0 },
  sheet: { label: "Sheet" },
};
