"""What happens at the desk: commands that ran, the repository, and the breadcrumb made of them."""
