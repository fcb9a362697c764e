"""Tags mined from descriptions: `sentences.read`, then `itemsets.mine`, then `itemsets.tag_matrix`."""
