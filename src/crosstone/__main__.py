from crosstone.cli import main

main()
