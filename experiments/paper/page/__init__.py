"""From the results to a page with tables, figures and the paper's claims."""
