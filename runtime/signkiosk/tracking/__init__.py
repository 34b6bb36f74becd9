"""Find and follow hands. The networks are Google's; the pipeline around them is ours."""
