from sallyanne.cli import main

main()
